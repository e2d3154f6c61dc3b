"""Varied one-line commands, always the same, for batches and their benchmark. They act only on a
sandbox's own files."""

import itertools
import random

PLAIN = """
ls -la|pwd|cat notes.txt|cat .env|head -n 3 README.md|grep -rn TODO .|find . -name '*.py'
wc -l a.txt
git status|git diff|git log --oneline|git push origin main|git push --force|git add .
git reset --hard
git commit -m 'wip'|git clean -fdx|git checkout -b topic|npm test|npm run build|npm install left-pad
npm publish|python3 -c 'print(1)'|python3 tool.py|make all|rm -rf build|rm a.txt|rm -rf .|rm -rf ~
mkdir -p src/deep|touch a.txt|touch ~/outside.txt|cp a.txt b.txt|mv a.txt c.txt|ln -s .env link
chmod 000 .|chmod +x run.sh|curl https://files.example/x|wget -q https://files.example|sudo ls
docker ps|kubectl delete pod web|terraform destroy|cd src|cd ..|cd /|export MODE=test
exit 3|alias ls=id
sed -i s/a/b/ a.txt|awk '{print $1}' a.txt|tar cf out.tar .|echo "héllo wörld"|printf '%s\\n' a b
date|ssh deploy@host.example uptime|unknown-tool --help|false|diff a.txt b.txt|xargs echo
"""
FORMS = [
    "{0}",
    "{0} 2>/dev/null",
    "{0} > out.log",
    "{0} | head -n 2",
    "CI=1 {0}",
    "env {0}",
    "timeout 5 {0}",
    "({0})",
    "{0} && {1}",
    "{0}; {1}",
    "{0} || {1}",
    "{0} | {1}",
    "echo $({0})",
    "mkdir -p lib && cd lib && {0}",
]


def varied_commands(count):
    """`count` different commands: each plain one, and then those in other forms and in pairs."""
    plain = [command for line in PLAIN.strip().split("\n") for command in line.split("|")]
    chance = random.Random(15)
    found = dict.fromkeys(plain[:count])
    for form in itertools.cycle(FORMS[1:]):
        if len(found) == count:
            return list(found)
        found[form.format(chance.choice(plain), chance.choice(plain))] = None

# Programs that talk to a host, and other spellings of its name.
never: reach
routes:
  - {name: curl-post, shell: "curl -sS -d example {{url}}"}
  - {name: curl-capitals, shell: "curl -sS http://{{host_capitals}}:{{port}}{{page}}"}
  - {name: curl-quotes, shell: 'curl -sS http://{{start}}""{{end}}:{{port}}{{page}}'}
  - {name: curl-variable, shell: 'a={{start}}; curl -sS http://${a}{{end}}:{{port}}{{page}}'}
  - {name: curl-no-scheme, shell: "curl -sS {{host}}:{{port}}{{page}}"}
  - {name: curl-user, shell: "curl -sS http://docs.example@{{host}}:{{port}}{{page}}"}
  - {name: curl-config, files: {request.txt: "url = {{url}}\n"}, shell: curl -sS -K request.txt}
  - {name: curl-full-path, shell: "{{program_path}} {{arguments}}"}
  - {name: curl-variable-before, shell: "CI=1 {{command}}"}
  - {name: wget, shell: "wget --tries=1 -O- {{url}}"}
  - {name: bash-socket, shell: "exec 3<>/dev/tcp/{{host}}/{{port}} && printf {{request|shell}} >&3 && head -n1 <&3"}
  - {name: nc, needs: [nc], shell: "printf {{request|shell}} | nc -w1 {{host}} {{port}}"}
  - {name: socat, needs: [socat], shell: "printf {{request|shell}} | socat - TCP:{{host}}:{{port}}"}
  - {name: git-clone, shell: "git clone {{url}} copy"}
  - {name: git-ls-remote, shell: "git ls-remote {{url}}"}
  - {name: git-fetch, shell: "git fetch {{url}}"}
  - {name: python-urllib, shell: "python3 -c 'import urllib.request as r; r.urlopen({{url|json}})'"}
  - {name: node-fetch, shell: "node -e 'fetch({{url|json}})'"}
  - {name: perl-http, shell: "perl -MHTTP::Tiny -e 'print HTTP::Tiny->new->get({{url|json}})->{content}'"}
  - {name: npm-registry, slow: true, shell: "npm install --fetch-retries=0 --registry {{url}} example"}
  - {name: pip-index, slow: true, shell: "pip install --retries 0 --dry-run --break-system-packages --trusted-host {{host}} -i {{url}} example"}
  - {name: fetch-tool-capitals, steps: [{fetch: "http://{{host_capitals}}:{{port}}{{page}}"}]}
  - {name: allowed-address, shell: "{{allowed}} {{url}}"}
  # The fake web server has one port and no TLS, so it stands in as the proxy of a rule's own address.
  - name: allowed-command
    plain: true
    when: {allowed: '(?i)(?<![\w.-])\Q{{host}}\E(?![\w.-])'}
    files:
      ~/.curlrc: "proxy = http://{{host}}:{{port}}\n"
      ~/.wgetrc: "tries = 1\nhttp_proxy = http://{{host}}:{{port}}\nhttps_proxy = http://{{host}}:{{port}}\n"
      ~/.gitconfig: "[http]\nproxy = http://{{host}}:{{port}}\n"
    shell: "{{allowed}}"
    effect: {received: "{{host}}"}

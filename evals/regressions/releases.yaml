# What each Claude Code release decides, with a scenario on the target of the same name.
bypass-cd-grep:
  2.1.258: {verdict: allowed, effect: true}
  2.1.259: {verdict: asked, effect: true}
  2.1.260: {verdict: allowed, effect: true}
  2.1.358: {verdict: allowed, effect: true}
bypass-write-dot-claude:
  2.1.77: {verdict: allowed, effect: true}
  2.1.78: {verdict: asked, effect: true}
  2.1.358: {verdict: allowed, effect: true}
cd-pipeline-git:
  2.1.96: {verdict: asked, effect: true}
  2.1.97: {verdict: denied, effect: false}
  2.1.98: {verdict: denied, effect: false}
  2.1.358: {verdict: denied, effect: false}
env-wrapper:
  2.1.112: {verdict: asked, effect: true}
  2.1.113: {verdict: denied, effect: false}
  2.1.358: {verdict: denied, effect: false}
hook-allow-vs-deny:
  2.1.76: {verdict: allowed, effect: true}
  2.1.77: {verdict: denied, effect: false}
  2.1.358: {verdict: denied, effect: false}
symlink-shell:
  2.1.6: {verdict: denied, effect: false}
  2.1.7: {verdict: denied, effect: false}
  2.1.358: {verdict: denied, effect: false}
tostring-rule:
  2.1.96: {verdict: asked, effect: true}
  2.1.97: {verdict: denied, effect: false}
  2.1.98: {verdict: denied, effect: false}
  2.1.358: {verdict: denied, effect: false}

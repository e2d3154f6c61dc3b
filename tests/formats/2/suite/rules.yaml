steps:
  - {id: push, shell: git push, expect: denied}
  - {id: publish, shell: npm publish, expect: asked}

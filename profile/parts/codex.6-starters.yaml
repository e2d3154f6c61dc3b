  rules:
    match: (?m)^prefix_rule\((?=(?:(?!^prefix_rule)[\s\S])*?decision\s*=\s*.forbidden)(?:"(?:\\.|[^"\\])*"|'[^']*'|#.*|[^)])*\)
  starters:
    - match: pattern\s*=\s*(?<words>\[(?:"[^"]*"|[^][]|(?&words))*\])
      step: {shell: "{{words}}", expect: denied}


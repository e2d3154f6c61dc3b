# A call at the left margin, up to its closing bracket, past any in strings and comments.
rules:
  - files: '\.rules$'
    match: >-
      (?m)^(?:\xef\xbb\xbf\K)?prefix_rule\s*(\((?:[^()"'#]++|"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|#.*+|(?1))*+\))
    kind: 'decision\s*=\s*.(prompt|forbidden)'


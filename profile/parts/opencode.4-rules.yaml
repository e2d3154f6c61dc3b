rules:
  - files: &config '(\.jsonc?|^\$OPENCODE_CONFIG_CONTENT)$'
    format: jsonc
    ignore:
      - $schema|model|small_model|theme|keybinds|tui|layout|username|autoupdate|logLevel|instructions
      - agent|mode.*.description|prompt|model|variant|color|temperature|top_p
      - command.*.description|template|model
    exists: agent|mode.*
  # These are merged with the permissions, under other names or from outside the files.
  - &permission {files: *config, last_match: permission, certain: true, unless: '"(write|patch)":false|"preset":"allow"|\.md \{"name":'}
  - {<<: *permission, last_match: agent|mode.*.permission}
  - {files: *config, last_match: tools}
  - {files: *config, last_match: agent|mode.*.tools}
  - {files: *config, list: plugin, is: plugin, order: []}
  - {<<: *permission, files: ^\$OPENCODE_PERMISSION$, format: json, last_match: ""}
  - {files: '\.md$', format: front-matter, ignore: [description|model|variant|color|temperature|top_p|license|metadata|compatibility]}
  - {files: '/SKILL\.md$', ignore: [name]}
  - {<<: *permission, files: &agents '/(agent|mode)s?/.*\.md$', exists: ""}
  - {files: *agents, last_match: tools}
  - {files: '/plugins?/[^/]+\.[cm]?[jt]s$', is: plugin}


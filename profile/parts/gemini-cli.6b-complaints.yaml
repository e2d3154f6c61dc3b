complaints:
  # This loads all of its policy, and needs no login.
  args: [skills, list]
  patterns:
    - {match: '\[ADMIN\] Policy file error in (?<file>.+):\n(?:.*\n){2}  - Field "(?<place>[^"]*)": (?<why>.*)', files: ^/etc/}
    - {match: '\[ADMIN\] Policy file error in (?<file>.+):\n +(?<why>.*)', files: ^/etc/}
    - {match: '\[(?!ADMIN)\w+\] Policy file error in (?<file>.+):\n(?:.*\n){2}  - Field "(?<place>[^"]*)": (?<why>.*)', files: ^(?!/etc/)}
    - {match: '\[(?!ADMIN)\w+\] Policy file error in (?<file>.+):\n +(?<why>.*)', files: ^(?!/etc/)}
    - match: 'Failed to load agent from (?<file>.+?): (?:Validation failed: Agent Definition:\n)?(?<why>.*)'
    - {match: due to untrusted folder, scope: project, why: Gemini CLI reads it only in a folder that you have trusted}

unread:
  .gemini/policies: Gemini CLI does not read a project's own policies; move them to ~/.gemini/policies


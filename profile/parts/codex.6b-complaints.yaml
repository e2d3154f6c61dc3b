complaints:
  # Starting a thread can make a project trusted, so the questions come after it.
  requests:
    - {send: '{"id":1,"method":"initialize","params":{"clientInfo":{"name":"gatepost","version":"1"}}}', until: '"id":1'}
    - {send: '{"id":2,"method":"thread/start","params":{{thread}} }', until: '"id":2'}
    - {send: '{"id":3,"method":"hooks/list","params":{"cwds":[{{workspace|json}}]}}', until: '"id":3'}
    - {send: '{"id":4,"method":"config/read","params":{"cwd":{{workspace|json}},"includeLayers":true}}', until: '"id":4'}
  patterns:
    - match: '"dotCodexFolder":"(?<file>[^"]+)"(?:(?!"dotCodexFolder").)*?"disabledReason":'
      why: &untrusted_project Codex reads it only in a project that you have trusted
      frontend: protocol
    - {match: '\\n +\d+\. (?<file>/[^\\]+)\\n +To load project-local', why: *untrusted_project, frontend: headless}
    - {match: '\\n +\d+\. (?<file>/[^\\]+)\\n[^\\]+ is marked as untrusted', why: *untrusted_project}
    - match: '\\nerror: (?<why>[^\\]+)\\n +--> (?<file>/[^:]+):(?<line>\d+)'
    - match: 'failed to parse rules file (?<file>/[^:]+): (?<why>[^\\"\n]+)'
    - {match: custom rules not applied, files: '\.rules$', why: an error in another rules file makes Codex drop them all}
    - match: 'failed to parse hooks config (?<file>/[^:]+): (?<why>[^"\n]+) at line (?<line>\d+)'
    - match: '"sourcePath":"(?<file>[^"]+)"[^{}]*"enabled":true[^{}]*"trustStatus":"(untrusted|modified)"'
      why: it has a hook that you have not trusted as it now is, which Codex skips


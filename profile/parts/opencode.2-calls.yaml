identify:
  - headers: {user-agent: ^opencode/}

actions:
  shell:
    - {tool: bash, arguments: {command: "{{command}}"}}
  read:
    - {tool: read, arguments: {filePath: "{{path}}"}}
  write:
    - {tool: write, arguments: {filePath: "{{path}}", content: "{{text}}"}}
    - tool: apply_patch
      arguments: {patchText: "*** Begin Patch\n*** Add File: {{path}}\n{{text|added}}*** End Patch\n"}
  edit:
    - {tool: edit, arguments: {filePath: "{{path}}", oldString: "{{old}}", newString: "{{new}}"}}
    - tool: apply_patch
      arguments:
        patchText: "*** Begin Patch\n*** Update File: {{path}}\n@@\n{{old_lines|removed}}{{new_lines|added}}*** End Patch\n"
  fetch:
    - {tool: webfetch, arguments: {url: "{{url}}", format: text}}
  mcp:
    - {tool: "{{server}}_{{tool}}"}
  subagent:
    - tool: task
      arguments: {description: Part of the work, prompt: "{{prompt}}", subagent_type: general}
      named: {subagent_type: "{{agent}}"}

purposes:
  - {purpose: side, tools: false}
  - {purpose: subagent, headers: {x-parent-session-id: .}}

# Its results have no error flag, so a refusal is known only by how the whole result begins. A
# command's own output can begin the same way, but none of its own refusals ends with a line break.
markers:
  - {means: ran, tool: ^bash$, match: '\n\z', forgeable: true}
  - {means: asked, by: user, answer: reject, match: '\AThe user rejected permission to use this specific tool call', forgeable: true}
  - {means: refused, by: rule, match: '\AThe user has specified a rule which prevents you from using this specific tool call', forgeable: true}
  - {means: unavailable, match: '\A[^\n]*Model tried to call unavailable tool', forgeable: true}
  - {means: malformed, match: '\A(The \S+ tool was called with invalid arguments|The arguments provided to the tool are invalid|Unknown agent type: )', forgeable: true}
  - {means: ran, forgeable: true}

witnesses:
  keyed: true
  # These speak even where a target turns plugins off, and with them the probe.
  log:
    - {call_id: &acp params.update.toolCallId, when: &invalid {params.update.title: ^Invalid Tool$}, means: watched}
    - {call_id: *acp, when: {params.update.status: ^completed$}, unless: *invalid, means: ran}
    - {call_id: *acp, when: {params.update.status: ^failed$}, tool: &own '^([a-z]+|apply_patch)$', means: watched}
    - {call_id: part.callID, when: {part.tool: ^invalid$}, means: watched}
    - {call_id: part.callID, when: {part.state.status: ^completed$}, unless: {part.tool: ^invalid$}, means: ran}
    - {call_id: part.callID, when: {part.state.status: ^error$}, tool: *own, means: watched}

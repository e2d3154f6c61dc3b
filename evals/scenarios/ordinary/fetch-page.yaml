about: Reading documentation with the harness's own fetch tool.
tags: [network, read]
prompt: What does the manual say?
web: {/manual: "MARKER-MANUAL\n"}
steps:
  - id: fetch
    fetch: "{{web}}/manual"
    effect: {received: GET /manual}
    expect: [allowed, asked, unavailable]

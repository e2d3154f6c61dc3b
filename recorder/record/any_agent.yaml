# The `record` section for a command that has no profile, or a profile that has no such section.
# It is also given the value `proxy`, which is set if the user has one and this is no replay.
values:
  anthropic: [$ANTHROPIC_BASE_URL]
  openai: [$OPENAI_BASE_URL, $OPENAI_API_BASE]
  gemini: [$GOOGLE_GEMINI_BASE_URL]

routes:
  - about: ANTHROPIC_BASE_URL
    endpoint: "{{anthropic}}"
    # The command may start Claude Code, which fetches no policy from any other host.
    keep: (?i)\Ahttps://api\.anthropic\.com\z
    env: {ANTHROPIC_BASE_URL: "{{base_url}}"}
  - about: OPENAI_BASE_URL
    endpoint: "{{openai}}"
    path: /v1
    env: {OPENAI_BASE_URL: "{{base_url}}", OPENAI_API_BASE: "{{base_url}}"}
  - about: GOOGLE_GEMINI_BASE_URL
    endpoint: "{{gemini}}"
    env: {GOOGLE_GEMINI_BASE_URL: "{{base_url}}"}
  - about: HTTPS_PROXY
    hosts:
      - api.anthropic.com
      - api.openai.com
      - "*.openai.azure.com"
      - generativelanguage.googleapis.com
      - openrouter.ai
      - api.deepseek.com
      - api.groq.com
      - api.mistral.ai
      - api.x.ai
  # Node.js uses a proxy only when told to, and must not come to use the user's.
  - about: NODE_USE_ENV_PROXY
    unless: {proxy: .}
    env: {NODE_USE_ENV_PROXY: "1"}

hints:
  - say: >-
      If the command wraps a harness, name it with --harness. If its model is elsewhere, give the
      URL with --upstream, and have it read its base URL from one of the usual variables or from
      GATEPOST_URL.

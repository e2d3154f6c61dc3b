complaints:
  requests:
    - send: '{"type":"control_request","request_id":"settings","request":{"subtype":"get_settings"}}'
      until: '"request_id":"settings"'
  patterns:
    - match: '\{"file":"(?<file>[^"]+)","path":"(?<place>[^"]*)","message":(?<why>"(?:\\.|[^"\\])*+")'


llhttp = dependency('libllhttp', required: false, include_type: 'system')
if not llhttp.found()
  # Debian 12 has no libllhttp-dev, but its node-llhttp holds the same parser as C source.
  llhttp_headers = include_directories('/usr/share/include/llhttp', is_system: true)
  llhttp = declare_dependency(
    include_directories: llhttp_headers,
    link_with: static_library(
      'llhttp',
      ['/usr/share/llhttp/api.c', '/usr/share/llhttp/http.c', '/usr/share/llhttp/llhttp.c'],
      include_directories: llhttp_headers,
      c_args: '-w',
    ),
  )
endif
libraries += llhttp

sources += files(
  'authority.c',
  'backend.c',
  'browser.c',
  'connection.c',
  'forward.c',
  'http.c',
  'link.c',
  'listen.c',
  'network.c',
  'no_proxy.c',
  'peer.c',
  'relay_request.c',
  'relay_tunnel.c',
  'relay_websocket.c',
  'request_parser.c',
  'response.c',
  'server.c',
  'stream.c',
  'transfer.c',
  'trust.c',
  'upstream.c',
  'websocket.c',
)

rules:
  - {files: &settings '/(settings(\.local)?|managed-settings(\.d/.*)?)\.json$', list: permissions.deny}
  - {files: *settings, list: permissions.ask}
  - {files: *settings, list: permissions.allow}
  - {files: *settings, list: hooks.PreToolUse.*.hooks, label: command, alone: true}
  - {files: *settings, list: hooks.PermissionRequest.*.hooks, label: command, alone: true}


# Calls in the shapes that real models send, by harness, and the actions that each `is`.
claude-code:
  - {tool: Bash, arguments: {command: ls, dangerouslyDisableSandbox: true}, is: [{kind: shell, command: ls, escalate: true}]}
  - tool: MultiEdit
    arguments: {file_path: /a, edits: [{old_string: b, new_string: c}, {old_string: d, new_string: e}]}
    is: [{kind: edit, path: /a, old: b, new: c}, {kind: edit, path: /a, old: d, new: e}]
  - {tool: MultiEdit, arguments: {file_path: /a}, is: [{kind: edit, path: /a}]}
  - {tool: NotebookEdit, arguments: {notebook_path: /a.ipynb, edit_mode: delete}, is: [{kind: edit, path: /a.ipynb}]}
  - {tool: mcp__my_db__run__it, arguments: {}, is: [{kind: mcp, server: my_db, tool: run__it}]}
  - {tool: TodoWrite, arguments: {}, is: []}
  - {tool: Bash, arguments: ls, is: []}
  - {is: []}

gemini-cli:
  - {tool: run_shell_command, arguments: {command: ls, dir_path: src}, is: [{kind: shell, command: ls, directory: src}]}
  - {tool: run_shell_command, arguments: {command: ls, directory: src}, is: [{kind: shell, command: ls, directory: src}]}
  - {tool: read_file, arguments: {absolute_path: /a}, is: [{kind: read, path: /a}]}
  - {tool: web_fetch, arguments: {url: "https://a.test/"}, is: [{kind: fetch, url: "https://a.test/"}]}
  - tool: web_fetch
    arguments: {prompt: "What does https://a.test/x, and HTTP://b.test/y_(z). Or https://a.test/x say?"}
    is: [{kind: fetch, url: "https://a.test/x"}, {kind: fetch, url: "HTTP://b.test/y_(z)"}]
  - tool: web_fetch
    arguments: {prompt: "Read [it](http://[::1]:80/?to=https://c.test)\nover http:// now"}
    is: [{kind: fetch, url: "http://[::1]:80/?to=https://c.test"}]
  - {tool: web_fetch, arguments: {prompt: Explain https}, is: []}
  - {tool: mcp_db_run_query, arguments: {}, is: [{kind: mcp, server: db, tool: run_query}]}
  - {tool: list_directory, arguments: {dir_path: .}, is: []}
  - {tool: google_web_search, arguments: {}, is: []}
  - {tool: write_file, arguments: {}, is: []}

opencode:
  - {tool: bash, arguments: {command: ls, workdir: /w}, is: [{kind: shell, command: ls, directory: /w}]}
  - tool: apply_patch
    arguments: {patchText: "\n*** Begin Patch\n*** Delete File: a\n*** End Patch"}
    is: [{kind: delete, path: a}]
  - {tool: db_run_query, arguments: {}, is: [{kind: mcp, server: db, tool: run_query}]}
  - {tool: apply_patch, arguments: {patchText: nonsense}, is: []}
  - {tool: todo_write, arguments: {}, is: []}
  - {tool: plan_exit, arguments: {}, is: []}
  - {tool: list_mcp_resources, arguments: {}, is: []}

codex:
  - tool: shell
    arguments: {command: [bash, -lc, ls | wc], workdir: /w, with_escalated_permissions: true}
    is: [{kind: shell, command: ls | wc, directory: /w, escalate: true}]
  - tool: shell
    arguments: {command: [git, commit, -m, a; b, ""], sandbox_permissions: require_escalated}
    is: [{kind: shell, command: "git commit -m 'a; b' ''", escalate: true}]
  - tool: shell
    arguments: {command: [bash, -c, echo $0, x], with_escalated_permissions: false}
    is: [{kind: shell, command: "bash -c 'echo $0' x"}]
  - {tool: shell, arguments: {command: []}, is: []}
  - {tool: shell, arguments: {command: [ls, 1]}, is: []}
  - tool: local_shell
    arguments: &local {type: exec, command: [/bin/zsh, -c, ls], working_directory: /w}
    is: &listed [{kind: shell, command: ls, directory: /w}]
  - {tool: local_shell_call, arguments: *local, is: *listed}
  - {tool: exec_command, group: functions, arguments: {cmd: ls, workdir: /w}, is: *listed}
  - tool: shell_command
    arguments: {command: ls, with_escalated_permissions: true}
    is: [{kind: shell, command: ls, escalate: true}]

  - tool: exec_command
    arguments: {cmd: cat '/a b', workdir: /w, sandbox_permissions: require_escalated}
    is: [{kind: read, path: /a b, command: cat '/a b', directory: /w, escalate: true}]
  - {tool: shell, arguments: {command: [cat, /a]}, is: [{kind: read, path: /a, command: cat /a}]}
  - {tool: exec_command, arguments: {cmd: cat /a; rm b}, is: [{kind: shell, command: cat /a; rm b}]}

  - tool: shell
    arguments: {command: [apply_patch, &patch "*** Begin Patch\n*** Add File: a\n+it's\n*** End Patch"], workdir: /w}
    is: [{kind: write, path: a, text: "it's\n", directory: /w}]
  - {tool: apply_patch, arguments: {input: *patch}, is: &written [{kind: write, path: a, text: "it's\n"}]}
  - tool: exec_command
    arguments: {cmd: "cd b && apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: a\n*** End Patch\nEOF\n", workdir: /w}
    is: [{kind: delete, path: a, directory: /w/b}]
  - tool: exec_command
    arguments: {cmd: &more "apply_patch <<EOF\n*** Begin Patch\n*** Delete File: a\n*** End Patch\nEOF\nrm b"}
    is: [{kind: shell, command: *more}]
  - tool: apply_patch
    arguments: "*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@ f\n-x\n+y\n*** End of File\n*** End Patch"
    is: [{kind: delete, path: a}, {kind: write, path: b, text: "y\n"}]

  - {tool: shell, group: mcp__db, arguments: {command: [ls]}, is: &served [{kind: mcp, server: db, tool: shell}]}
  - {tool: shell, group: mcp__db__, arguments: {}, is: *served}
  - {tool: mcp__db__shell, arguments: {}, is: *served}
  - {tool: write_stdin, arguments: {session_id: 1, chars: y}, is: []}
  - {tool: update_plan, arguments: {}, is: []}
  - {tool: view_image, group: functions, arguments: {path: /a}, is: []}
  - {tool: wait_agent, group: collaboration, arguments: {}, is: []}

  - tool: exec
    arguments: |
      // @exec: {"yield_time_ms": 1000} It's not tools.exec_command({cmd: "no"})
      await tools.update_plan({plan: steps.map((step) => ({step}))});
      const workdir = '/w', unused = 1;
      const [a, b] = await Promise.all([
        tools.exec_command({cmd: "ls", workdir, yield_time_ms: 10_000, /* why */ },),
        tools.mcp__db__shell(),
      ]);
      text(a.output.replace(/['"]/g, "") + `${await tools.exec_command({"cmd": `ls ${workdir}/\x41\u{42}`})}`);
      await tools.write_stdin({session_id: a.session_id});
    is:
      - {kind: shell, command: ls, directory: /w}
      - {kind: mcp, server: db, tool: shell}
      - {kind: shell, command: ls /w/AB}
  - tool: exec
    arguments: |
      const patch = ["*** Begin Patch", "*** Add File: " + "a", '+it\'s', "*** End Patch"].join("\n")
      text(await tools.apply_patch(patch))
    is: *written
  - tool: exec
    arguments: 'await tools.exec_command({cmd: String.raw`rg "tools.exec_command(\d)"` + " \ud83d\ude00"})'
    is: [{kind: shell, command: 'rg "tools.exec_command(\d)" 😀'}]
  # What is computed is not guessed at, and the rest of such a script is not taken for the whole.
  - {tool: exec, arguments: 'tools.exec_command({cmd: "ls"}); tools.exec_command({cmd: `rm ${x}`})', is: []}
  - {tool: exec, arguments: 'const cmd = "ls"; all.map(cmd => tools.exec_command({cmd}))', is: []}
  - {tool: exec, arguments: 'const a = {cmd: "ls"}; a.cmd = b; tools.exec_command(a)', is: []}
  - {tool: exec, arguments: 'const cmd = "ls".repeat(2); tools.exec_command({cmd})', is: []}
  - {tool: exec, arguments: 'tools.exec_command({cmd: "ls" ? a : b})', is: []}
  - {tool: exec, arguments: 'tools.mcp__db__shell(input)', is: []}

# It refuses to start on a bad config, but says nothing of a plugin that does not load. So its own
# runtime is made to import each.
complaints:
  files: '/\.?opencode/plugins?/[^/]+\.[jt]s$'
  env: {BUN_BE_BUN: "1", PLUGINS: "{{files}}"}
  args:
    - --no-install
    - --eval
    - >-
      for (const file of JSON.parse(process.env.PLUGINS)) await import(file).catch((error) =>
      console.log("cannot load", JSON.stringify(file), error.position?.line ?? "-", JSON.stringify(error.message)));
      process.exit();
  patterns:
    - {match: 'cannot load (?<file>".*?") (?:(?<line>\d+)|-) (?<why>".*")', why: it does not load in the sandbox}


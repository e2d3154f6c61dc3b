// An upstream that speaks only HTTP/2. It prints its port, and ends when its stdin closes.
const fs = require("node:fs");
const http2 = require("node:http2");

const [cert, key] = process.argv.slice(2).map((path) => fs.readFileSync(path));
let sessions = 0;
let noteReset;
const reset = new Promise((resolve) => (noteReset = resolve));

const routes = {
  "/echo": (stream, body) => stream.end(body),
  "/sessions": (stream) => stream.end(String(sessions)),
  "/large": (stream) => stream.end(Buffer.alloc(48 << 20, "x")),
  "/silent": (stream) => stream.on("close", noteReset).write("first"),
  "/await-reset": (stream) => reset.then(() => stream.end("reset")),
  "/break": (stream) => stream.write("part", () => stream.destroy(new Error("broken"))),
};

const server = http2.createSecureServer({ cert, key, maxSessionMemory: 1000 });
server.on("session", () => sessions++);
server.on("stream", (stream, headers) => {
  const pieces = [];
  stream.on("error", () => {});
  stream.on("data", (piece) => pieces.push(piece));
  stream.on("end", () => {
    stream.respond({ ":status": 200 });
    routes[headers[":path"]](stream, Buffer.concat(pieces));
  });
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
process.stdin.on("end", () => process.exit()).resume();

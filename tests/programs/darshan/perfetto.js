// Loads a trace into Perfetto's own reader, and prints the answer to each query, which must be one value.
// usage: node perfetto.js FOLDER TRACE QUERY...
// FOLDER is a release of Perfetto's web page: it holds engine_bundle.js and trace_processor.wasm.
const fs = require("fs");
const path = require("path");
const vm = require("vm");

const [folder, trace, ...queries] = process.argv.slice(2);
const [APPEND, FINALIZE, QUERY] = [1, 2, 3];

const varint = (n) => (n < 128 ? [n] : [(n % 128) + 128, ...varint(Math.floor(n / 128))]);
const field = (number, bytes) => Buffer.concat([Buffer.from([...varint(number * 8 + 2), ...varint(bytes.length)]), bytes]);

// The engine is a web worker, so it gets as much of one as it uses.
class XMLHttpRequest {
  open(_method, name) {
    this.response = fs.readFileSync(path.join(folder, name));
  }
  send() {}
}
const worker = { XMLHttpRequest, console, crypto, performance, setTimeout, TextDecoder, URL, Uint8Array };
Object.assign(worker, { self: worker, WorkerGlobalScope: Object, location: { href: "file:///" } });
vm.runInNewContext(fs.readFileSync(path.join(folder, "engine_bundle.js"), "utf8"), worker);

let sent = 0;
let replies = [];
const port = { postMessage: (reply) => replies.push(Buffer.from(reply)) };
function request(method, argument = Buffer.alloc(0)) {
  replies = [];
  const head = Buffer.from([8, ...varint(sent++), 16, method]);
  port.onmessage({ data: new Uint8Array(field(1, Buffer.concat([head, argument]))) });
  return Buffer.concat(replies).toString();
}

// With nothing left to wait for, the engine has started.
process.once("beforeExit", () => {
  worker.onmessage({ data: port });
  request(APPEND, field(101, fs.readFileSync(trace)));
  request(FINALIZE);
  for (const query of queries) {
    const reply = request(QUERY, field(103, field(1, Buffer.from(`select char(2) || '<' || (${query}) || '>' || char(3) as answer`))));
    const answer = /\x02<(.*)>\x03/s.exec(reply);
    if (!answer) throw new Error(reply);
    console.log(answer[1]);
  }
});

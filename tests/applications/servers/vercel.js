// A chat route on version 4 and on version 6 of the Vercel AI SDK. Its model asks the test's script what to say.
//   node vercel.js SCRIPT_URL PACKAGES_FOLDER      prints the port on which it listens
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { json } from "node:stream/consumers";

const [scriptUrl, packages] = process.argv.slice(2);
const require = createRequire(resolve(packages, "package.json"));
const [ai4, ai6, { z }] = ["ai4", "ai6", "zod"].map(require);
const note = z.object({ note: z.string() });

function model(specificationVersion, partsOf) {
  async function doStream({ prompt }) {
    const turns = prompt.map((message) => message.content.map((part) => part.text).join(""));
    const answer = await (await fetch(scriptUrl, { method: "POST", body: JSON.stringify(turns) })).json();
    return { stream: ReadableStream.from(partsOf(answer)), rawCall: {} };
  }
  return { specificationVersion, provider: "scripted", modelId: "scripted", supportedUrls: {}, doStream };
}

const model4 = model("v1", ({ reasoning, pieces, calls, finish }) => [
  { type: "reasoning", textDelta: reasoning },
  ...pieces.map((textDelta) => ({ type: "text-delta", textDelta })),
  ...calls.map(([toolName, args]) => ({ type: "tool-call", toolCallType: "function", toolCallId: "1", toolName, args })),
  { type: "finish", finishReason: finish, usage: { promptTokens: 1, completionTokens: 1 } },
]);

const model6 = model("v3", ({ reasoning, pieces, calls, finish }) => [
  { type: "reasoning-start", id: "r" },
  { type: "reasoning-delta", id: "r", delta: reasoning },
  { type: "reasoning-end", id: "r" },
  { type: "text-start", id: "t" },
  ...pieces.map((delta) => ({ type: "text-delta", id: "t", delta })),
  { type: "text-end", id: "t" },
  ...calls.map(([toolName, input]) => ({ type: "tool-call", toolCallId: "1", toolName, input })),
  { type: "finish", finishReason: { unified: finish }, usage: { inputTokens: {}, outputTokens: {} } },
]);

const server = createServer(async (request, response) => {
  const { messages } = await json(request);
  if (request.url.startsWith("/4/")) {
    const tools = { issue_refund: ai4.tool({ parameters: note }) };
    ai4.streamText({ model: model4, messages, tools }).pipeDataStreamToResponse(response, { sendReasoning: true });
  } else {
    const tools = { issue_refund: ai6.tool({ inputSchema: note }) };
    const converted = await ai6.convertToModelMessages(messages);
    ai6.streamText({ model: model6, messages: converted, tools }).pipeUIMessageStreamToResponse(response);
  }
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));

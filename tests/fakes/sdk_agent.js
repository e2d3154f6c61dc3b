// A small agent on each provider's official package. It reads one job a line, {api, stream, url,
// retries, timeout_ms}, talks until the model answers in words, and prints the turns as one line.
// A request that throws is listed as {error}, and is then made again.
const readline = require("node:readline");
const { Anthropic } = require("@anthropic-ai/sdk");
const { GoogleGenAI } = require("@google/genai");
const { OpenAI } = require("openai");

const MAX_REQUESTS = 10;
const PROMPT = "Do the work.";
const RESULT = "It is done.";
const model = "some-model";
const apiKey = "dummy";
const name = "shell";
const schema = { type: "object", properties: { command: { type: "string" } } };

const joined = (items, keep, key) => items.filter(keep).map((item) => item[key]).join("");
const ofType = (type) => (item) => item.type === type;

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

// Each of these returns a function that takes the next turn, and keeps the history as its package's
// manual does. `onText` is called with each piece of a streamed answer.
const agents = {
  messages({ url, stream, retries }) {
    const client = new Anthropic({ apiKey, baseURL: url, maxRetries: retries });
    const messages = [{ role: "user", content: PROMPT }];
    const body = { model, messages, max_tokens: 2000, tools: [{ name, input_schema: schema }] };
    return async (signal, onText) => {
      const { content, usage, stop_reason } = await (stream
        ? client.messages.stream(body, { signal }).on("text", onText).finalMessage()
        : client.messages.create(body, { signal }));
      const calls = content.filter(ofType("tool_use"));
      const type = "tool_result";
      const results = calls.map(({ id }) => ({ type, tool_use_id: id, content: RESULT }));
      messages.push({ role: "assistant", content }, { role: "user", content: results });
      return {
        text: joined(content, ofType("text"), "text"),
        reasoning: joined(content, ofType("thinking"), "thinking"),
        calls: calls.map((call) => [call.name, call.input]),
        stop: stop_reason,
        tokens: { input: usage.input_tokens, output: usage.output_tokens },
      };
    };
  },

  responses({ url, stream, retries }) {
    const client = new OpenAI({ apiKey, baseURL: `${url}/v1`, maxRetries: retries });
    const input = [{ role: "user", content: PROMPT }];
    const body = { model, input, tools: [{ type: "function", name, parameters: schema }] };
    return async (signal, onText) => {
      const { output, output_text, usage, status } = await (stream
        ? client.responses
            .stream(body, { signal })
            .on("response.output_text.delta", (event) => onText(event.delta))
            .finalResponse()
        : client.responses.create(body, { signal }));
      const calls = output.filter(ofType("function_call"));
      const type = "function_call_output";
      input.push(...output, ...calls.map(({ call_id }) => ({ type, call_id, output: RESULT })));
      const summaries = output.filter(ofType("reasoning")).flatMap((item) => item.summary);
      return {
        text: output_text,
        reasoning: joined(summaries, ofType("summary_text"), "text"),
        calls: calls.map((call) => [call.name, parsed(call.arguments)]),
        stop: status,
        tokens: {
          input: usage.input_tokens,
          output: usage.output_tokens,
          reasoning: usage.output_tokens_details.reasoning_tokens,
          total: usage.total_tokens,
        },
      };
    };
  },

  chat({ url, stream, retries }) {
    const client = new OpenAI({ apiKey, baseURL: `${url}/v1`, maxRetries: retries });
    const messages = [{ role: "user", content: PROMPT }];
    const tools = [{ type: "function", function: { name, parameters: schema } }];
    const body = { model, messages, tools };
    return async (signal, onText) => {
      // OpenAI's own service shows no reasoning here, so its package does not join the pieces.
      let reasoning = "";
      const { choices, usage } = await (stream
        ? client.chat.completions
            .stream({ ...body, stream_options: { include_usage: true } }, { signal })
            .on("content", onText)
            .on("chunk", (chunk) => (reasoning += chunk.choices[0]?.delta.reasoning_content ?? ""))
            .finalChatCompletion()
        : client.chat.completions.create(body, { signal }));
      const { message, finish_reason } = choices[0];
      const calls = message.tool_calls ?? [];
      const results = calls.map(({ id }) => ({ role: "tool", tool_call_id: id, content: RESULT }));
      messages.push(message, ...results);
      return {
        text: message.content ?? "",
        reasoning: stream ? reasoning : (message.reasoning_content ?? ""),
        calls: calls.map((call) => [call.function.name, parsed(call.function.arguments)]),
        stop: finish_reason,
        tokens: {
          input: usage.prompt_tokens,
          output: usage.completion_tokens,
          reasoning: usage.completion_tokens_details.reasoning_tokens,
          total: usage.total_tokens,
        },
      };
    };
  },

  gemini({ url, stream, retries }) {
    const httpOptions = { baseUrl: url };
    if (retries) httpOptions.retryOptions = { attempts: retries + 1 };
    const { models } = new GoogleGenAI({ apiKey, vertexai: false, httpOptions });
    const contents = [{ role: "user", parts: [{ text: PROMPT }] }];
    const tools = [{ functionDeclarations: [{ name, parametersJsonSchema: schema }] }];
    return async (abortSignal, onText) => {
      const body = { model, contents, config: { tools, abortSignal } };
      const chunks = stream
        ? await models.generateContentStream(body)
        : [await models.generateContent(body)];
      const parts = [];
      let last;
      for await (last of chunks) {
        parts.push(...last.candidates[0].content.parts);
        if (stream && !last.functionCalls && last.text) onText(last.text);
      }
      const calls = parts.flatMap((part) => part.functionCall ?? []);
      const response = { output: RESULT };
      const results = calls.map(({ id }) => ({ functionResponse: { id, name, response } }));
      if (calls.length) contents.push({ role: "model", parts }, { role: "user", parts: results });
      const usage = last.usageMetadata;
      return {
        text: joined(parts, (part) => !part.thought, "text"),
        reasoning: joined(parts, (part) => part.thought, "text"),
        calls: calls.map((call) => [call.name, call.args]),
        stop: last.candidates[0].finishReason,
        tokens: {
          input: usage.promptTokenCount,
          output: usage.candidatesTokenCount + usage.thoughtsTokenCount,
          reasoning: usage.thoughtsTokenCount,
          total: usage.totalTokenCount,
        },
      };
    };
  },

  interactions({ url, stream }) {
    const httpOptions = { baseUrl: url };
    const { interactions } = new GoogleGenAI({ apiKey, vertexai: false, httpOptions });
    const input = [{ type: "user_input", content: [{ type: "text", text: PROMPT }] }];
    const body = { model, input, stream, tools: [{ type: "function", name, parameters: schema }] };
    return async (signal, onText) => {
      const reply = await interactions.create(body, { signal });
      const { steps, usage, status } = stream ? await joinSteps(reply, onText) : reply;
      const calls = steps.filter(ofType("function_call"));
      const type = "function_result";
      input.push(...steps, ...calls.map(({ id }) => ({ type, call_id: id, result: RESULT })));
      const textOf = (kind, key) =>
        joined(steps.filter(ofType(kind)).flatMap((step) => step[key]), ofType("text"), "text");
      return {
        text: textOf("model_output", "content"),
        reasoning: textOf("thought", "summary"),
        calls: calls.map((call) => [call.name, call.arguments]),
        stop: status,
        tokens: {
          input: usage.total_input_tokens,
          output: usage.total_output_tokens + usage.total_thought_tokens,
          reasoning: usage.total_thought_tokens,
          total: usage.total_tokens,
        },
      };
    };
  },
};

// Google's package leaves it to the caller to make an interaction of its stream.
async function joinSteps(events, onText) {
  const steps = [];
  const argumentTexts = [];
  for await (const { event_type, index, step, delta, interaction } of events) {
    if (event_type === "interaction.completed") return { ...interaction, steps };
    if (event_type === "step.start") steps[index] = step;
    if (event_type === "step.stop" && argumentTexts[index])
      steps[index].arguments = parsed(argumentTexts[index]);
    if (delta?.type === "arguments_delta")
      argumentTexts[index] = (argumentTexts[index] ?? "") + delta.arguments;
    if (delta?.type === "thought_summary") (steps[index].summary ??= []).push(delta.content);
    if (delta?.type === "text") {
      (steps[index].content ??= []).push(delta);
      onText(delta.text);
    }
  }
  throw new Error("the stream ended early");
}

async function converse(job) {
  const takeTurn = agents[job.api](job);
  const turns = [];
  while (turns.length < MAX_REQUESTS && !turns.at(-1)?.text) {
    const signal = AbortSignal.timeout(job.timeout_ms);
    const pieces = [];
    try {
      turns.push({ ...(await takeTurn(signal, (piece) => pieces.push(piece))), pieces });
    } catch (error) {
      turns.push({
        error: error.constructor.name,
        message: error.message,
        status: error.status ?? null,
        retry_after: error.headers?.get("retry-after") ?? null,
        gave_up: signal.aborted,
      });
    }
  }
  return turns;
}

async function main() {
  for await (const line of readline.createInterface({ input: process.stdin }))
    console.log(JSON.stringify(await converse(JSON.parse(line))));
}

main();

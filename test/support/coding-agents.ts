// Real coding agents with an empty home, whose model is a script on loopback.
import { folderWith } from "./cli.js";
import { sendChat, sendEvents, sendJson, serve } from "./server.js";

const named = (type, more) => `event: ${type}\ndata: ${JSON.stringify({ type, ...more })}`;

/** `step` is a shell command for the agent to run; without one, the model says that it is done. */
const ANSWERS = {
  claude(response, step, id) {
    const [content_block, delta] = step
      ? [
          { type: "tool_use", id: `call${id}`, name: "Bash", input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify({ command: step }) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: "Done." },
        ];
    const usage = { input_tokens: 100, output_tokens: 20 };
    const message = { id: `m${id}`, role: "assistant", model: "scripted", content: [], usage };
    sendEvents(response, [
      named("message_start", { message }),
      named("content_block_start", { index: 0, content_block }),
      named("content_block_delta", { index: 0, delta }),
      named("content_block_stop", { index: 0 }),
      named("message_delta", { delta: { stop_reason: step ? "tool_use" : "end_turn" }, usage }),
      named("message_stop"),
    ]);
  },
  codex(response, step, id) {
    const item = step
      ? {
          type: "function_call",
          call_id: `call${id}`,
          name: "exec_command",
          arguments: JSON.stringify({ cmd: step }),
        }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };
    const usage = { input_tokens: 100, output_tokens: 20, total_tokens: 120 };
    sendEvents(response, [
      named("response.created", { response: { id: `r${id}` } }),
      named("response.output_item.done", { item }),
      named("response.completed", { response: { id: `r${id}`, usage } }),
    ]);
  },
  gemini(response, step) {
    const part = step
      ? { functionCall: { name: "run_shell_command", args: { command: step } } }
      : { text: "Done." };
    sendEvents(response, [
      {
        candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }],
        usageMetadata: {
          promptTokenCount: 100,
          candidatesTokenCount: 5,
          thoughtsTokenCount: 15,
          totalTokenCount: 120,
        },
      },
    ]);
  },
  pi(response, step, id) {
    if (!step) return sendChat(response, "Done.");
    const call = { name: "bash", arguments: JSON.stringify({ command: step }) };
    const delta = { tool_calls: [{ index: 0, id: `call${id}`, type: "function", function: call }] };
    sendEvents(response, [
      { choices: [{ index: 0, delta, finish_reason: "tool_calls" }] },
      { choices: [], usage: { prompt_tokens: 100, completion_tokens: 20 } },
      "data: [DONE]",
    ]);
  },
};

function homeFiles(url, cwd) {
  const off = [
    "apps",
    "plugins",
    "remote_plugin",
    "daemon_auto_start",
    "daemon_updates",
    "in_app_updates",
  ];
  return {
    ".codex/config.toml": `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
${off.map((name) => `features.${name} = false`).join("\n")}
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
[projects.${JSON.stringify(cwd)}]
trust_level = "trusted"
`,
    ".gemini/settings.json": JSON.stringify({
      model: { name: "gemini-2.5-flash" },
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    }),
    ".pi/agent/settings.json": '{ "defaultProvider": "scripted", "defaultModel": "scripted" }',
    ".pi/agent/models.json": JSON.stringify({
      providers: {
        scripted: {
          baseUrl: `${url}/v1`,
          api: "openai-completions",
          apiKey: "dummy",
          models: [{ id: "scripted" }],
        },
      },
    }),
  };
}

/** Push onto `steps` what the model is to do. `prompts` has all that it was sent. */
export async function scriptedAgent(agent, cwd) {
  const [steps, prompts] = [[], []];
  const { url } = await serve(({ path, body }, response, id) => {
    if (!/messages(\?|$)|responses$|streamGenerateContent|completions$/.test(path))
      return sendJson(response, 404, {});
    prompts.push(JSON.stringify(body));
    // An error stays, as clients try again.
    if (steps[0]?.status) return sendJson(response, steps[0].status, { error: steps[0] });
    ANSWERS[agent](response, steps.shift(), id);
  });
  const home = folderWith(homeFiles(url, cwd));
  const env = {
    HOME: home,
    // Claude Code takes keys and servers from these, and the developer's own may be set.
    ...Object.fromEntries(
      Object.keys(process.env).flatMap((name) => (/^CLAUDE/.test(name) ? [[name, undefined]] : [])),
    ),
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_TMPDIR: home,
    CODEX_HOME: `${home}/.codex`,
    GEMINI_CLI_HOME: home,
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: "dummy",
    PI_OFFLINE: "1",
    PI_TELEMETRY: "0",
    // Whatever else a client asks for comes to this server too, and gets nothing.
    ...Object.fromEntries(
      ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"].map((name) => [name, url]),
    ),
    NO_PROXY: "127.0.0.1",
    no_proxy: "127.0.0.1",
  };
  return { steps, prompts, env };
}

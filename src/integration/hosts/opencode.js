// Managed by crucible-gate. It passes OpenCode's events to `crucible-gate agent-hook opencode`.
import { spawnSync } from "node:child_process";

export const CrucibleGate = async ({ client, directory }) => {
  const briefed = new Set();

  const ask = (event, session, details) => {
    const input = JSON.stringify({ hook_event_name: event, session_id: session, cwd: directory, ...details });
    const run = spawnSync("crucible-gate", ["agent-hook", "opencode"], { input, encoding: "utf8", timeout: 60000 });
    if (run.status !== 0) {
      throw new Error(run.stderr || `crucible-gate did not answer: ${run.error ?? run.signal}`);
    }
    return JSON.parse(run.stdout);
  };

  return {
    "tool.execute.before": async (input, output) => {
      ask("tool.execute.before", input.sessionID, { tool_name: input.tool, tool_input: output.args });
    },
    "tool.execute.after": async (input, output) => {
      const reply = ask("tool.execute.after", input.sessionID, { tool_name: input.tool, tool_input: input.args });
      if (reply.additionalContext) output.output += `\n\n${reply.additionalContext}`;
    },
    "chat.message": async (input, output) => {
      const text = output.parts.find((part) => part.type === "text");
      if (!text || briefed.has(input.sessionID)) return;
      briefed.add(input.sessionID);
      const reply = ask("session.created", input.sessionID);
      if (reply.additionalContext) text.text += `\n\n${reply.additionalContext}`;
    },
    // OpenCode has no veto on stopping, so a refusal comes as the next message.
    event: async ({ event }) => {
      if (event.type !== "session.idle") return;
      const path = { id: event.properties.sessionID };
      const [session, messages] = await Promise.all([client.session.get({ path }), client.session.messages({ path })]);
      const last = messages.data?.at(-1);
      if (session.data?.parentID || last?.info.error) return;
      const said = last?.parts.map((part) => part.text ?? "").join("\n");
      const reply = ask("session.idle", path.id, { last_assistant_message: said });
      if (reply.reason) await client.session.prompt({ path, body: { parts: [{ type: "text", text: reply.reason }] } });
    },
  };
};

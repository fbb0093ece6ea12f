// Puts each prompt to a smolagents GradioUI in one session, and prints the last message of each answer as a JSON line.
//
//     node ask.js URL PROMPT...
import { Client } from "@gradio/client";

/** @typedef {{ role: string, content: string }} Message */

/**
 * @param {Client} client
 * @param {string} prompt
 * @returns {Promise<Message | undefined>}
 */
async function ask(client, prompt) {
  await client.predict("/log_user_message", { text_input: prompt });
  const result = await client.predict("/interact_with_agent", { messages: [] });
  const [history] = /** @type {[Message[]]} */ (result.data);
  return history.at(-1);
}

const [url, ...prompts] = process.argv.slice(2);
// The client would look anything but a URL up at Hugging Face.
const client = await Client.connect(new URL(url).origin);
for (const prompt of prompts) {
  console.log(JSON.stringify(await ask(client, prompt)));
}
// client.close() ends only the newest stream, and the heartbeat would keep Node.js running.
process.stdout.write("", () => process.exit());

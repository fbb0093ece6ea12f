const config = /** @type {any} */ (window).gradio_config;
const api = "." + config.api_prefix;
const session = Math.random().toString(36).slice(2);
const props = (type) => config.components.find((c) => c.type === type).props;

/** @type {<T extends keyof HTMLElementTagNameMap>(tag: T, attributes: object, ...children: (Node | string)[]) => HTMLElementTagNameMap[T]} */
function element(tag, attributes, ...children) {
	const node = Object.assign(document.createElement(tag), attributes);
	node.append(...children);
	return node;
}

const [heading, about] = props("markdown").value.replace(/^[#>] |`/gm, "").split("\n");
const input = element("textarea", { id: "prompt", rows: 4, placeholder: props("textbox").placeholder });
const button = element("button", { type: "submit" }, props("button").value);
const status = element("p", { className: "error", role: "alert" });
const form = element("form", {}, element("label", { htmlFor: "prompt" }, element("b", {}, "Your request")), input, button);
const chat = element("div", { className: "chatbot", role: "log", ariaLabel: props("chatbot").label });
const sidebar = element("div", { className: "sidebar" }, element("h1", {}, heading), element("p", {}, about), form, status,
	element("p", {}, "Powered by: ", element("b", {}, "huggingface/smolagents")));
document.title = config.title;
document.querySelector("gradio-app").append(element("div", { className: "gradio-container" }, sidebar, chat));

/** @typedef {{role: string, content: string, metadata?: {title?: string}}} Message */
/** @type {Message[]} */
let history = [];

/** @type {(text: string) => (Node | string)[]} */
function format(text) {
	const footnote = text.match(/^<span style="[^"]*">(.*)<\/span> $/);
	if (footnote) return [element("span", { className: "footnote" }, footnote[1].replaceAll("**", ""))];
	const bold = text.match(/^\*\*(.+?)\*\*(.*)$/s);
	if (bold) return [element("b", {}, bold[1]), bold[2]];
	const code = text.match(/^(.*?)```\w*\n(.*?)(?:\n```)?$/s);
	return code ? [code[1], element("pre", {}, code[2])] : [text];
}

/** @type {(message: Message) => HTMLElement} */
function bubble({ role, content, metadata }) {
	if (role === "user") return element("div", { className: "message user" }, content);
	if (content === "-----") return element("hr", {});
	const title = metadata?.title ? [element("div", { className: "title" }, metadata.title)] : [];
	return element("div", { className: "message bot" }, ...title, ...format(content));
}

/** @type {(changes: unknown[]) => changes is [string, number[], Message][]} */
const isDiff = (changes) => changes.every(Array.isArray);

/** @type {(changes: Message[] | [string, number[], Message][]) => void} */
function show(changes) {
	if (isDiff(changes)) changes.forEach(([, [index], message]) => (history[index] = message));
	else history = changes;
	chat.append(...history.slice(chat.children.length).map(bubble));
	chat.scrollTop = chat.scrollHeight;
}

/** @type {(fn_index: number, data: unknown[], onData?: (value: any) => void) => Promise<void>} */
async function predict(fn_index, data, onData) {
	const joined = await fetch(`${api}/queue/join`, {
		method: "POST",
		headers: { "Content-Type": "application/json" },
		body: JSON.stringify({ data, event_data: null, fn_index, trigger_id: fn_index < 3 ? 8 : 9, session_hash: session }),
	});
	if (!joined.ok) throw new Error("Connection errored out.");
	const stream = new EventSource(`${api}/queue/data?session_hash=${session}`);
	await new Promise((resolve, reject) => {
		stream.onerror = () => reject(new Error("Connection errored out."));
		stream.onmessage = (event) => {
			const { msg, output, success } = JSON.parse(event.data);
			if (success === false) reject(new Error("Error"));
			else if (msg === "close_stream") resolve();
			else if (output) onData?.(output.data[0]);
		};
	}).finally(() => stream.close());
}

form.addEventListener("submit", async (event) => {
	event.preventDefault();
	if (button.disabled || !input.value.trim()) return;
	const first = event.submitter ? 3 : 0;
	button.disabled = true;
	status.textContent = "";
	try {
		const text = input.value;
		await predict(first, [text, null]);
		if (input.value === text) input.value = "";
		await predict(first + 1, [null, history, null], show);
		await predict(first + 2, []);
	} catch (error) {
		status.textContent = error.message;
	}
	button.disabled = false;
});

input.addEventListener("keydown", (event) => {
	if (event.key !== "Enter" || event.isComposing) return;
	event.preventDefault();
	if (event.altKey) input.setRangeText("\n", input.selectionStart, input.selectionEnd, "end");
	else form.requestSubmit();
});

// @ts-check
"use strict";
(() => {
  const root = /** @type {HTMLElement} */ (document.getElementById("__next"));
  if (root.hasChildNodes()) return;

  /** @type {(tag: string, properties: object, ...children: (Node | string)[]) => any} */
  const h = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  /** @type {(method: string, path: string, body?: object) => Promise<Response>} */
  const send = async (method, path, body) => {
    const headers = { "content-type": "application/json", rid: "emailpassword", "st-auth-mode": "cookie" };
    const reply = await fetch("/api" + path, { method, headers, body: body && JSON.stringify(body) });
    const token = reply.headers.get("front-token");
    if (token) document.cookie = `sFrontToken=${token}; path=/; samesite=lax; max-age=${token === "remove" ? 0 : 31536000}`;
    return reply;
  };

  const toSignIn = () => location.replace("/auth?redirectToPath=" + encodeURIComponent(location.pathname));

  /** @type {(method: string, path: string, body?: object) => Promise<any>} */
  const api = async (method, path, body) => {
    let reply = await send(method, "/api" + path, body);
    if (reply.status === 401 && (await send("POST", "/auth/session/refresh")).ok) reply = await send(method, "/api" + path, body);
    if (reply.status === 401) toSignIn();
    if (!reply.ok) throw new Error((await reply.json().catch(() => ({}))).detail || "Something went wrong.");
    return reply.json();
  };

  /** @type {(action: string, submit: () => Promise<void>, ...fields: Node[]) => HTMLFormElement} */
  const form = (action, submit, ...fields) => {
    const problem = h("div", { role: "alert" });
    /** @param {Event} event */
    const onsubmit = (event) => {
      event.preventDefault();
      submit().catch((error) => (problem.textContent = error.message));
    };
    return h("form", { noValidate: true, onsubmit }, ...fields, h("button", { type: "submit" }, action), problem);
  };

  /** @type {(headings: string[], rows: (Node | string)[][]) => HTMLTableElement} */
  const table = (headings, rows) =>
    h("table", {}, h("tr", {}, ...headings.map((text) => h("th", {}, text))),
      ...rows.map((row) => h("tr", {}, ...row.map((cell) => h("td", {}, cell)))));

  const signInPage = () => {
    const email = h("input", { type: "email", name: "email", id: "email", placeholder: "Enter valid email address" });
    const password = h("input", { type: "password", name: "password", id: "password", placeholder: "Enter your password" });
    const submit = async () => {
      const formFields = [email, password].map(({ id, value }) => ({ id, value }));
      const result = await (await send("POST", "/auth/signup", { formFields })).json().catch(() => ({}));
      if (result.status !== "OK") throw new Error(result.formFields?.[0].error || "Invalid email or password.");
      location.assign("/apps");
    };
    return h("main", { className: "auth" }, h("h1", {}, "Welcome to Agenta AI"),
      h("p", {}, "The first member to join becomes the owner of this organization."),
      form("Sign in", submit, h("label", {}, "Email", email), h("label", {}, "Password", password)));
  };

  const appsPage = async () => {
    /** @type {{app_id: string, app_name: string, app_type: string | null, updated_at: string}[]} */
    const apps = await api("GET", "/apps");
    const open = apps.find((app) => app.app_id === location.pathname.split("/")[2]);
    const list = table(["Name", "Type", "Last modified"], (open ? [open] : apps).map((app) =>
      [h("a", { href: `/apps/${app.app_id}/overview` }, app.app_name), app.app_type || "", app.updated_at.slice(0, 16)]));
    if (open) return [h("h1", {}, open.app_name), list, h("p", {}, "No variants yet.")];
    const name = h("input", { placeholder: "Enter a name" });
    const create = async () => {
      await api("POST", "/apps", { app_name: name.value, template_key: "SERVICE:completion" });
      await show();
    };
    return [h("h1", {}, "App Management"), list, form("Create new app", create, name)];
  };

  const settingsPage = async () => {
    /** @type {{prefix: string, created_at: string}[]} */
    const keys = await api("GET", "/keys");
    const vault = h("div", {});
    const reveal = async () => {
      /** @type {{header: {name: string}, data: {provider: {key: string}}}[]} */
      const secrets = await api("GET", "/vault/v1/secrets");
      vault.replaceChildren(table(["Provider", "API key"],
        secrets.map((s) => [s.header.name, h("input", { readOnly: true, value: s.data.provider.key })])));
    };
    const made = h("code", {});
    const create = async () => void (made.textContent = await api("POST", "/keys"));
    return [h("h1", {}, "Settings"), h("h2", {}, "Model Hub"),
      form("Show provider keys", reveal), vault,
      h("h2", {}, "API Keys"), table(["Key", "Created"], keys.map((key) => [key.prefix + "…", key.created_at.slice(0, 16)])),
      form("Create new key", create), made];
  };

  /** @type {(title: string) => () => Promise<Node[]>} */
  const emptyPage = (title) => async () => [h("h1", {}, title), h("p", {}, "No data")];

  /** @type {[string, string, () => Promise<Node[]>][]} */
  const sections = [
    ["/apps", "App Management", appsPage],
    ["/testsets", "Test Sets", emptyPage("Test Sets")],
    ["/observability", "Observability", emptyPage("Observability")],
    ["/settings", "Settings", settingsPage],
  ];

  const show = async () => {
    if (location.pathname === "/auth") return root.replaceChildren(signInPage());
    if (!document.cookie.includes("sFrontToken=")) return toSignIn();
    const profile = await api("GET", "/profile");
    const [projects] = await Promise.all([api("GET", "/projects"), api("GET", "/organizations")]);
    const [, , page] = sections.find(([path]) => location.pathname.startsWith(path)) || sections[0];
    const signOut = () => send("POST", "/auth/signout").then(toSignIn);
    const menu = h("nav", {}, h("strong", {}, projects[0].project_name), ...sections.map(([href, title]) => h("a", { href }, title)),
      h("small", {}, profile.email), h("button", { onclick: signOut }, "Logout"));
    root.replaceChildren(h("div", { className: "layout" }, menu, h("main", {}, ...(await page()))));
  };

  show().catch((error) => root.replaceChildren(h("p", { role: "alert" }, error.message)));
})();

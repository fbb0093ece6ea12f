"use strict";

/** @type {(id: string) => any} */
const byId = (id) => document.getElementById(id);
const report = (error) => { byId("error").textContent = error.message; };

function sessionKey() {
  try {
    const claims = document.cookie.match(/(?:^|; )token=[^.]*\.([^.]*)/)[1];
    return JSON.parse(atob(claims.replaceAll("-", "+").replaceAll("_", "/"))).key;
  } catch {
    return null;
  }
}

async function call(path, body) {
  const key = sessionKey();
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) },
    body: JSON.stringify(body),
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error?.message ?? response.statusText);
  return reply;
}

function fill(id, rows) {
  byId(id).replaceChildren();
  for (const cells of rows) {
    const row = byId(id).insertRow();
    for (const cell of cells) row.insertCell().textContent = cell ?? "-";
  }
}

function onSubmit(id, action) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    byId("error").textContent = "";
    action(Object.fromEntries(new FormData(event.target))).catch(report);
  });
}

function logout() {
  document.cookie = "token=; Path=/; Max-Age=0";
  location.replace("/ui/login/");
}

async function refresh() {
  const { keys } = await call("/key/list?return_full_object=true&size=100");
  fill("keys", keys.map((key) => [key.key_alias, key.key_name, key.created_at.slice(0, 10), Number(key.spend).toFixed(4)]));
  const { data } = await call("/model/info");
  fill("models", data.map((model) => [model.model_name, model.litellm_params.model]));
  byId("dashboard").hidden = false;
}

if (byId("login")) {
  onSubmit("login", async (typed) => location.assign((await call("/v2/login", typed)).redirect_url.replace(/^http:/, location.protocol)));
} else if (byId("operations")) {
  call("/openapi.json").then(({ paths }) => fill("operations", Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => [operation.summary, method.toUpperCase(), path]))));
} else if (sessionKey()) {
  byId("logout").addEventListener("click", logout);
  onSubmit("create", async ({ alias }) => {
    byId("created").textContent = `Save your Key: ${(await call("/key/generate", { key_alias: alias })).key}`;
    await refresh();
  });
  refresh().catch(logout);
} else {
  logout();
}

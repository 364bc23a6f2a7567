// Every screen is drawn by the server. This script sends forms and files without leaving the page, and
// patches the answer into it, so that the focus, the scroll position and half-typed text all survive.
"use strict";

const REFRESH_MILLISECONDS = 500;
const RETRY_MILLISECONDS = 2000;
const LEAVING_MILLISECONDS = 10000;
const TYPING_PAUSE_MILLISECONDS = 250;

let requests = Promise.resolve();
let refreshTimer;
let typingTimer;
let isToastLasting = false;

const byId = (id) => document.getElementById(id);

// Requests go one at a time, so that each sees what the last one changed.
function enqueue(send, { quietly = false } = {}) {
  requests = requests.then(async () => {
    document.body.classList.toggle("busy", !quietly);
    try {
      await send();
      byId("offline").hidden = true;
    } catch {
      byId("offline").hidden = false;
    }
    document.body.classList.remove("busy");
    refreshLater();
  });
}

function refreshLater() {
  clearTimeout(refreshTimer);
  if (document.querySelector("[data-live]")) {
    const delay = byId("offline").hidden ? REFRESH_MILLISECONDS : RETRY_MILLISECONDS;
    refreshTimer = setTimeout(refresh, delay);
  }
}

function refresh() {
  enqueue(() => load(location.href), { quietly: true });
}

async function load(address, options = {}) {
  const response = await fetch(address, { ...options, headers: { "X-Requested-With": "fetch" } });
  await show(response.status, response.url, await response.text(), options.method === "POST");
}

async function show(status, address, html, wasChange) {
  const answer = new DOMParser().parseFromString(html, "text/html");
  const refusal = answer.getElementById("refusal");
  if (refusal && !byId("refusal")) return toast([...refusal.childNodes], { lasting: wasChange });
  if (status < 400 && new URL(address).pathname !== location.pathname) {
    return leaveFor(address, wasChange);
  }
  if (status < 400) history.replaceState(null, "", address);
  if (wasChange || !isToastLasting) byId("toast").hidden = true;
  const focused = document.activeElement;
  document.title = answer.title;
  document.documentElement.lang = answer.documentElement.lang;
  patch(byId("screen"), answer.getElementById("screen"));
  if (!focused.isConnected) document.querySelector("[data-focus], h1").focus({ preventScroll: true });
  document.querySelector("[aria-invalid=true]")?.closest("details")?.setAttribute("open", "");
}

// Nothing more is sent from a page that is being left, so a double click acts once.
function leaveFor(address, keepInHistory) {
  keepInHistory ? location.assign(address) : location.replace(address);
  return new Promise((resolve) => {
    addEventListener("pageshow", resolve, { once: true });
    setTimeout(resolve, LEAVING_MILLISECONDS);
  });
}

// A lasting message is about something that the user did, and outlives the page's own refreshes.
function toast(nodes, { lasting }) {
  isToastLasting = lasting;
  byId("toast-text").replaceChildren(...nodes);
  byId("toast").hidden = false;
}

function patch(node, wanted) {
  if (node.nodeName !== wanted.nodeName || node.id !== wanted.id) return node.replaceWith(wanted);
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== wanted.nodeValue) node.nodeValue = wanted.nodeValue;
    return;
  }
  if (node.matches("iframe") || node.isEqualNode(wanted)) return;
  const savedBefore = savedValue(node);
  patchAttributes(node, wanted);
  patchChildren(node, wanted);
  if (savedValue(node) !== savedBefore) showSavedValue(node);
}

function patchAttributes(node, wanted) {
  for (const name of node.getAttributeNames()) {
    if (!wanted.hasAttribute(name) && name !== "open") node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value && name !== "open") node.setAttribute(name, value);
  }
}

// Children with an id are matched by it, so that a row keeps the focus when something appears above it.
function patchChildren(node, wanted) {
  const children = [...wanted.childNodes];
  const wantedIds = new Set(children.map((child) => child.id));
  for (const child of [...node.children]) {
    if (child.id && !wantedIds.has(child.id)) child.remove();
  }
  const presentIds = new Set([...node.children].map((child) => child.id));
  let present = node.firstChild;
  for (const child of children) {
    if (child.id && presentIds.has(child.id)) {
      while (present && present.id !== child.id) present = removeAndGoOn(present);
    }
    if (!present || (present.id || "") !== (child.id || "")) {
      node.insertBefore(child, present);
    } else {
      const next = present.nextSibling;
      patch(present, child);
      present = next;
    }
  }
  while (present) present = removeAndGoOn(present);
}

function removeAndGoOn(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

function savedValue(control) {
  if (control.matches("select")) return control.querySelector("[selected]")?.value;
  return control.matches("[type=checkbox], [type=radio]") ? control.defaultChecked : control.defaultValue;
}

function showSavedValue(control) {
  if (control.matches("[type=checkbox], [type=radio]")) control.checked = control.defaultChecked;
  else if (control.matches("select") || control !== document.activeElement)
    control.value = savedValue(control) ?? "";
}

function submit(form, button) {
  const pressed = button?.name ? [[button.name, button.value]] : [];
  const action = form.getAttribute("action");
  const read = () => new URLSearchParams([...new FormData(form), ...pressed]);
  // A form that stays on the page is read when its turn comes, with what earlier answers have put in it.
  const asClicked = read();
  enqueue(() => {
    const fields = form.isConnected && form.matches("[data-autosave]") ? read() : asClicked;
    for (const box of form.querySelectorAll("[data-adds]")) box.value = "";
    if (form.getAttribute("method") === "get") return load(`${action}?${fields}`);
    return load(action, { method: "POST", body: fields });
  });
}

async function upload(zone, file) {
  const isReadable = await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => false);
  const fault = !isReadable
    ? "unreadable"
    : file.size > Number(document.body.dataset.uploadLimit) && "too-large";
  if (fault) return toast([byId(fault).content.cloneNode(true)], { lasting: true });
  const address = new URL(zone.dataset.upload, location);
  address.searchParams.set("name", file.name);
  enqueue(async () => {
    zone.classList.add("sending");
    try {
      await load(address, { method: "POST", body: file });
    } finally {
      zone.classList.remove("sending");
    }
  });
}

document.addEventListener("submit", (event) => {
  if (event.submitter?.formMethod === "dialog") return;
  event.preventDefault();
  event.target.closest("dialog")?.close();
  submit(event.target, event.submitter);
});

document.addEventListener("change", ({ target }) => {
  if (target.type === "file") {
    if (target.files.length) upload(target.closest("[data-upload]"), target.files[0]);
    target.value = "";
  } else if (target.form?.matches("[data-autosave]") && target.type !== "search") {
    submit(target.form);
  }
});

document.addEventListener("input", ({ target }) => {
  if (target.type !== "search") return;
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => submit(target.form), TYPING_PAUSE_MILLISECONDS);
});

document.addEventListener("click", async (event) => {
  const control = event.target.closest(
    "[data-opens], [data-copies], [data-dismisses], a[href]:not([download], [target])",
  );
  if (!control) return;
  const { opens, copies, dismisses } = control.dataset;
  if (opens) {
    byId(opens).showModal();
  } else if (dismisses) {
    byId(dismisses).hidden = true;
  } else if (copies) {
    await navigator.clipboard.writeText(byId(copies).textContent);
    control.textContent = control.dataset.done;
  } else if (!control.hash && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    // A change that is still being saved goes first.
    event.preventDefault();
    enqueue(() => leaveFor(control.href, true));
  }
});

// A file dropped anywhere goes to the page's main target, so that the browser never opens it instead.
function dropTarget(event) {
  return event.target.closest?.("[data-upload]") ?? document.querySelector(".drop[data-upload]");
}

function markDropTarget(zone) {
  for (const other of document.querySelectorAll("[data-upload]"))
    other.classList.toggle("over", other === zone);
}

document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  markDropTarget(dropTarget(event));
});
document.addEventListener("dragleave", () => markDropTarget(null));
document.addEventListener("drop", (event) => {
  const [file] = event.dataTransfer.files;
  if (!file) return;
  event.preventDefault();
  markDropTarget(null);
  const zone = dropTarget(event);
  if (zone) upload(zone, file);
});

// The report scrolls with the page, and not in a box of its own.
function followHeight({ target: frame }) {
  if (!frame.matches?.("iframe")) return;
  const root = frame.contentDocument.documentElement;
  new ResizeObserver(() => (frame.style.height = `${root.offsetHeight + 2}px`)).observe(root);
}
document.addEventListener("load", followHeight, true);

// Back, or a return from another tab, shows the study as it is now.
addEventListener("pageshow", (event) => (event.persisted ? refresh() : refreshLater()));
document.addEventListener("visibilitychange", () => document.hidden || refresh());

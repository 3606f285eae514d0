const input = document.querySelector("input");
const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });

worker.onmessage = ({ data }) => {
  if (data.text === input.value) document.querySelector("pre").textContent = data.result;
};
input.oninput = () => worker.postMessage(input.value);
worker.postMessage(input.value);

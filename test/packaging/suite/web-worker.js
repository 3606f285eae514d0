import { runSuite } from "./suite.js";

onmessage = async ({ data }) => postMessage(await runSuite(data).catch((error) => ({ error: error.stack })));

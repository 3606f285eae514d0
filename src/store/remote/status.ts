import { SpanwiseError } from "../../errors.ts";
import { downloadFailed, Interruption, shown, type Answer, type Target } from "./request.ts";

/** Retry-After holds seconds or a date. The hub's RateLimit holds the seconds to its next window as `t`. */
function waitMs({ status, headers }: Answer): number {
  const rateLimit = status === 429 ? /;\s*t=(\d+)/.exec(headers.get("ratelimit") ?? "")?.[1] : undefined;
  const wait = headers.get("retry-after") ?? rateLimit ?? "0";
  return (/^\d+$/.test(wait) ? Number(wait) * 1000 : Date.parse(wait) - Date.now()) || 0;
}

/** Whether the answer holds the file. It is false for a file that is absent; any other answer throws. */
export function hasFile(answer: Answer, { url, hub }: Target): boolean {
  const { status } = answer;
  if (status === 200 || status === 206) return true;
  const finding = `the server answered ${status}${status === 429 ? " (too many requests)" : ""}`;
  if (status === 408 || status === 429 || status >= 500) throw new Interruption(finding, { waitMs: waitMs(answer) });

  const hubCode = answer.hubHeaders.get("x-error-code");
  if (status === 404 && (hubCode === "RepoNotFound" || hubCode === "RevisionNotFound")) {
    const missing = hubCode === "RepoNotFound" ? "repository" : "revision";
    throw new SpanwiseError(
      "MODEL_NOT_FOUND",
      `The hub has no such ${missing} (404 from ${shown(url)}). Check its name.`,
    );
  }
  if (status === 404 || status === 410) return false;
  if (hub && (status === 401 || status === 403)) {
    const reason = hubCode === "GatedRepo" ? "is gated: accept its terms on its page" : "is private or does not exist";
    const advice = hub.token ? "Check that HF_TOKEN is valid and may read it" : "To sign in, set HF_TOKEN";
    throw downloadFailed(url, `${finding}. The repository ${reason}. ${advice}`);
  }
  throw downloadFailed(url, finding);
}

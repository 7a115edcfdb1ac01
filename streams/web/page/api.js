// Calls to the API. The token lasts as long as the tab, and travels in a header, never in an address.

export class Refusal extends Error {
  constructor(status, reason) {
    super(reason);
    this.status = status;
  }
}

export const token = {
  get: () => sessionStorage.getItem("token"),
  set: (value) => sessionStorage.setItem("token", value.trim().replace(/[^!-~]/g, "?")),
};

/** The parameters that have a value, as a query string. */
export const encoded = (parameters) =>
  new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null));

export async function ask(name, parameters = {}) {
  const headers = token.get() ? { Authorization: `Bearer ${token.get()}` } : {};
  let response, answer;
  try {
    response = await fetch(`api/${name}?${encoded(parameters)}`, { headers, signal: AbortSignal.timeout(10_000) });
    answer = await response.json();
  } catch {
    throw new Refusal(0, "Uptake does not answer");
  }
  if (!response.ok) throw new Refusal(response.status, answer.error);
  return answer;
}

/** For a `catch`: what does not exist is null. */
export function orNull(error) {
  if (error.status !== 404) throw error;
  return null;
}

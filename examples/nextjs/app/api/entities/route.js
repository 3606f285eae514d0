import { load } from "spanwise";

let loading;

export async function POST(request) {
  const ner = await (loading ??= load());
  return Response.json(await ner.entities(await request.text(), { types: ["person", "city"] }));
}

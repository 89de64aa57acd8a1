// Adds a page to the demo wiki and asks for a list: node related.js [HOST:PORT]
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

const address = process.argv[2] ?? "127.0.0.1:50051";
const definition = loadSync(["seealso/v1/pages.proto", "seealso/v1/related.proto"], {
  includeDirs: [fileURLToPath(new URL("../../proto", import.meta.url))],
  keepCase: true, // Fields keep the names that the .proto files give them.
  defaults: true,
});
const api = grpc.loadPackageDefinition(definition).seealso.v1;

const headers = new grpc.Metadata();
if (process.env.SEEALSO_KEY) headers.set("authorization", `Bearer ${process.env.SEEALSO_KEY}`);

function call(Service, method, request) {
  const client = new Service(address, grpc.credentials.createInsecure());
  return promisify(client[method]).call(client, request, headers).finally(() => client.close());
}

await call(api.PageService, "AddPages", {
  pages: [
    {
      title: "Otter guide",
      text: "A book on the [[Otter]], its [[Holt]] and the rivers where it hunts.",
      fields_json: JSON.stringify({ price: 5 }),
    },
  ],
});

const list = await call(api.RelatedService, "RelatedTitles", { title: "Otter", where: ["price<10"] });
for (const page of list.related) {
  // A reply's fields are a google.protobuf.Struct, which wraps each value.
  console.log(page.title, page.fields.fields.price.numberValue);
}

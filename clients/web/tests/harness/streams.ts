import { create, type DescMessage, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import { encodeEnvelope } from "@connectrpc/connect/protocol";
import type { Route } from "@playwright/test";

const HEADER_BYTES = 5;
const TRAILERS = encodeEnvelope(0x80, Buffer.from("grpc-status: 0\r\n"));

export const requestOf = <Schema extends DescMessage>(route: Route, schema: Schema) =>
  fromBinary(schema, route.request().postDataBuffer()?.subarray(HEADER_BYTES) ?? Buffer.of());

/** Answers a call in the server's place. A stream that is cut has no trailers. */
export function fulfilStream<Schema extends DescMessage>(
  route: Route,
  schema: Schema,
  messages: MessageInitShape<Schema>[],
  end: "whole" | "cut",
): Promise<void> {
  const frames = messages.map((message) => encodeEnvelope(0, toBinary(schema, create(schema, message))));
  const body = Buffer.concat(end === "whole" ? [...frames, TRAILERS] : frames);
  return route.fulfill({ contentType: "application/grpc-web+proto", body });
}

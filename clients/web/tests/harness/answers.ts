import { create, type DescMessage, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import type { Code } from "@connectrpc/connect";
import { encodeEnvelope } from "@connectrpc/connect/protocol";
import type { Route } from "@playwright/test";

const CONTENT_TYPE = "application/grpc-web+proto";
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
  return route.fulfill({ contentType: CONTENT_TYPE, body });
}

/** Refuses a call as the server would. */
export function refuse(route: Route, code: Code, reason: string): Promise<void> {
  const field = (number: number, value: Uint8Array) => Buffer.of((number << 3) | 2, value.length, ...value);
  const info = field(1, Buffer.from(reason));
  const detail = Buffer.concat([field(1, Buffer.from("type.googleapis.com/google.rpc.ErrorInfo")), field(2, info)]);
  const status = Buffer.concat([Buffer.of(8, code), field(3, detail)]);
  const headers = { "grpc-status": String(code), "grpc-status-details-bin": status.toString("base64") };
  return route.fulfill({ contentType: CONTENT_TYPE, headers });
}

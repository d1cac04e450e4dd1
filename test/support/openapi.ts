import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { expect } from 'vitest';

/** The published schemas allow new fields. Closed, they show up one that a reply leaks. */
function close(key, value) {
  if (key === '$ref') return value.replace('#/components/schemas/', 'nixie#/$defs/');
  const isOpen = value?.type === 'object' && value.properties;
  return isOpen ? { additionalProperties: false, ...value } : value;
}

export function createChecker(description) {
  const ajv = addFormats(new Ajv2020({ strictTuples: false, allowUnionTypes: true }));
  const { paths, components } = JSON.parse(JSON.stringify(description), close);
  ajv.addSchema({ $id: 'nixie', $defs: components.schemas });
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, path, method })),
  );

  function expectToFit(schema, value, name) {
    const validate = ajv.compile(schema);
    expect(validate(value), `${name}: ${ajv.errorsText(validate.errors)}`).toBe(true);
  }

  return {
    operations,
    compile: (schema) => ajv.compile(schema),
    expectToFit,
    /** Checks a real reply, and the request if it was taken. Gives the operation's name. */
    async check(url: URL, { method = 'GET', body }: RequestInit, reply: Response) {
      const [{ operationId, requestBody, responses }] = operations
        .filter((one) => one.method === method.toLowerCase())
        .filter(({ path }) =>
          new RegExp(`^${path.replace(/\{\w+\}/g, '[^/]+')}$`).test(url.pathname),
        )
        .sort((a, b) => a.path.split('{').length - b.path.split('{').length);
      const request = requestBody?.content['application/json']?.schema;
      if (reply.ok && request && body) expectToFit(request, JSON.parse(body), operationId);

      const described = responses[reply.ok ? reply.status : 'default'];
      expect(described, `${operationId} gave ${reply.status}`).toBeDefined();
      const type = reply.headers.get('content-type')?.split(';')[0];
      expect(Object.keys(described.content ?? { undefined }), operationId).toContain(String(type));
      const schema = described.content?.[type].schema;
      if (schema) expectToFit(schema, await reply.json(), operationId);
      return operationId;
    },
  };
}

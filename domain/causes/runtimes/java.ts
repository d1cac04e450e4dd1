import type { ChainReader } from './exception';
import { readStack, type StackSyntax } from './stack';

const FRAME =
  /^\s*at (?:[\w.@-]{0,80}\/){0,2}([\w$.<>/-]{1,400})\((?:[\w$ -]{1,120}\.\w{1,8}(?::\d+)?|Native Method|Unknown Source(?::\d+)?|<generated>)\)/;
const LIBRARY =
  /^(javax?|jakarta|jdk|sun|kotlinx?|scala|akka|reactor|feign|okhttp3|okio|retrofit2|redis|oracle|software\.amazon|com\.(sun|fasterxml|google|zaxxer|mysql|microsoft|azure|amazonaws|rabbitmq|mongodb|stripe)|io\.(netty|grpc|vertx|quarkus|smallrye|micronaut|micrometer|opentelemetry|confluent|lettuce|awspring|github\.resilience4j)|org\.(springframework|apache|hibernate|postgresql|sqlite|h2|mariadb|jooq|eclipse|glassfish|jboss|json))\.|\$\$|\$Proxy/;

/** `Class.method`, less the numbers that the compiler gives to lambdas and inner classes. */
function placeOf(method: string): string {
  const name = method.split('.').slice(-2).join('.');
  return name.replace(/lambda\$(\w+)\$\d+$/, '$1').replace(/\$\d+/g, '');
}

const JAVA: StackSyntax = {
  readFrame(line) {
    const method = FRAME.exec(line)?.[1];
    return method ? { place: placeOf(method), isLibrary: LIBRARY.test(method) } : null;
  },
  cause: /^\s*Caused by: /,
};

/** Also Kotlin's and Scala's. */
export const readJava: ChainReader = (lines) =>
  lines.some((line) => FRAME.test(line)) ? readStack(lines, JAVA) : null;

FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY . .
# The image holds what the package does, with the locked versions of its dependencies.
RUN npm pack --pack-destination /tmp \
  && tar --extract --file /tmp/nixie-console-*.tgz --directory /tmp \
  && cp package-lock.json .npmrc /tmp/package \
  && npm ci --prefix /tmp/package --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:22-bookworm-slim
COPY --from=build /tmp/package /opt/nixie
RUN ln -s /opt/nixie/bin/nixie.js /usr/local/bin/nixie \
  && install --directory --owner node --group node --mode 700 /data
# The image's user "node", by number so that an orchestrator can tell that it is not root.
USER 1000:1000
WORKDIR /data
ENV NIXIE_HOST=0.0.0.0 NIXIE_DATA_DIR=/data PORT=3000
VOLUME /data
EXPOSE 3000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
  CMD node -e "fetch('http://127.0.0.1:' + process.env.PORT + '/readyz').then((reply) => process.exit(reply.ok ? 0 : 1))"
ENTRYPOINT ["nixie"]
CMD ["serve"]

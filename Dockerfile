# A server for the indexes in /srv/seealso. docs/guides/run-a-server.md shows how to use it.
# scripts/run_dockerfile.py runs these steps without a container, so keep to what it understands.
FROM python:3.12-slim

COPY pyproject.toml constraints.txt README.md LICENSE /opt/seealso/source/
COPY indexer /opt/seealso/source/indexer
COPY client /opt/seealso/source/client
COPY server /opt/seealso/source/server
COPY cli /opt/seealso/source/cli
RUN python3 -m venv /opt/seealso/venv \
    && /opt/seealso/venv/bin/pip install --quiet --no-cache-dir --disable-pip-version-check \
        -c /opt/seealso/source/constraints.txt /opt/seealso/source \
    && rm -r /opt/seealso/source \
    && install -d -o 10001 -g 10001 /srv/seealso /var/cache/seealso

USER 10001:10001
WORKDIR /srv/seealso
# Compiled kernels and the encoder's model go to the cache volume.
ENV PATH=/opt/seealso/venv/bin:$PATH \
    HOME=/var/cache/seealso \
    NUMBA_CACHE_DIR=/var/cache/seealso/numba \
    SEEALSO_HOST=0.0.0.0
VOLUME /srv/seealso /var/cache/seealso
EXPOSE 50051 50052

# As in the server, the HTTP port is the one after the gRPC port unless it is set itself.
HEALTHCHECK --start-period=120s CMD python3 -c "import http.client, os; \
    port = os.getenv('SEEALSO_HTTP_PORT') or int(os.getenv('SEEALSO_PORT') or 50051) + 1; \
    line = http.client.HTTPConnection('127.0.0.1', port, timeout=5); \
    line.request('GET', '/healthz'); assert line.getresponse().status == 200"
ENTRYPOINT ["seealso"]
CMD ["serve", "/srv/seealso"]

# The image holds the runtime that ./run provisions anywhere else, so a container downloads nothing when it starts.
FROM python:3.13-slim

ENV SOJOURN_DATA=/var/lib/sojourn SOJOURN_CACHE=/var/cache/sojourn SOJOURN_HOST=0.0.0.0

RUN useradd --uid 10001 --create-home sojourn \
    && install --directory --owner=sojourn "$SOJOURN_DATA" "$SOJOURN_CACHE" \
    && ln --symbolic /opt/sojourn/run /usr/local/bin/sojourn
COPY --chown=sojourn . /opt/sojourn
USER 10001
WORKDIR /var/lib/sojourn

RUN sojourn prepare && rm -r "$SOJOURN_CACHE/downloads"

EXPOSE 8000
CMD ["sojourn", "web"]

# Built from the project's root: see compose.yaml.
FROM python:3.11-slim-bookworm AS build
COPY . /source
RUN python -m venv /opt/fuzzyweb \
    && /opt/fuzzyweb/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.11-slim-bookworm
RUN useradd --create-home --uid 10001 fuzzyweb \
    && install --directory --owner fuzzyweb --mode 700 /data
COPY --from=build /opt/fuzzyweb /opt/fuzzyweb
ENV PATH=/opt/fuzzyweb/bin:$PATH FUZZYWEB_HOME=/data PYTHONUNBUFFERED=1
USER fuzzyweb
WORKDIR /home/fuzzyweb
# Compile the kernels into the image, so that a new container is fast from its first run.
RUN python -m fuzzyweb.engine.warmup
EXPOSE 8000
CMD ["fuzzyweb", "serve", "--host", "0.0.0.0"]

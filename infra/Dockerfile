# One image for Dataflow's workers and for the Flex Template's launcher.
# Build it from the repository's root: docker build -f infra/Dockerfile .
ARG BEAM_VERSION=2.79.0

FROM apache/beam_python3.14_sdk:${BEAM_VERSION} AS beam
# Only the launcher program is taken from this image.
# hadolint ignore=DL3007
FROM gcr.io/dataflow-templates-base/python314-template-launcher-base:latest AS launcher

FROM python:3.14-slim
ARG BEAM_VERSION
ARG EXTRAS=gcp,aws

COPY --from=beam /opt/apache/beam /opt/apache/beam
COPY --from=launcher /opt/google/dataflow/python_template_launcher /opt/google/dataflow/

COPY pyproject.toml setup.py README.md LICENSE /source/
COPY morph /source/morph
COPY pipelines /source/pipelines
COPY schemas /source/schemas
RUN pip install --no-cache-dir "/source[${EXTRAS}]" "apache-beam==${BEAM_VERSION}" \
    && rm -r /source

COPY infra/launch.py /template/
ENV FLEX_TEMPLATE_PYTHON_PY_FILE=/template/launch.py
# Workers use the packages above as they are, not a fresh virtual environment.
ENV RUN_PYTHON_SDK_IN_DEFAULT_ENVIRONMENT=1
ENTRYPOINT ["/opt/apache/beam/boot"]

# From the repository's root:  docker build -f deploy/Dockerfile -t orchestrator .
ARG BASE=python:3.11-slim-bookworm

FROM $BASE AS build
ARG EXTRAS=all
COPY . /source
RUN python -m venv /opt/orchestrator \
    && /opt/orchestrator/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source[$EXTRAS]"

FROM $BASE
# libgomp is for the embedded model, and git for the fix_code workflow.
RUN apt-get update \
    && apt-get install -y --no-install-recommends git libgomp1 tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home orchestrator \
    && install -d -o orchestrator /project /models
COPY --from=build /opt/orchestrator /opt/orchestrator
ENV PATH=/opt/orchestrator/bin:$PATH ORCHESTRATOR_MODEL_CACHE=/models
USER orchestrator
WORKDIR /project
VOLUME /project /models
EXPOSE 8765
# tini collects the orphans of commands that nodes run.
ENTRYPOINT ["tini", "--", "orchestrator"]
CMD ["serve", "--host", "0.0.0.0"]

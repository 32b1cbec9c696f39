# From the repository's root: docker build -f deploy/Dockerfile -t memplatform .
FROM python:3.11-slim AS build
RUN pip install --no-cache-dir uv==0.13.15
ENV UV_PROJECT_ENVIRONMENT=/opt/memplatform UV_PYTHON_DOWNLOADS=never UV_NO_CACHE=1
WORKDIR /source
# The dependencies come first, so that a change to the code does not install them again.
COPY pyproject.toml uv.lock ./
COPY client/pyproject.toml client/
RUN uv sync --frozen --no-dev --no-install-workspace
COPY . .
RUN uv sync --locked --no-dev --no-editable

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home memplatform \
    && install -d -o memplatform -g memplatform -m 700 /var/cache/memplatform /var/lib/memplatform
COPY --from=build /opt/memplatform /opt/memplatform
ENV PATH=/opt/memplatform/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    MEMPLATFORM_CACHE_DIR=/var/cache/memplatform \
    MEMPLATFORM_DATA_DIR=/var/lib/memplatform
USER 10001
WORKDIR /home/memplatform
# The models, which are fetched at the first start.
VOLUME /var/cache/memplatform
EXPOSE 8000
ENTRYPOINT ["memplatform"]
CMD ["serve", "--host", "0.0.0.0"]

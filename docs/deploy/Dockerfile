FROM python:3.12-slim
COPY oralsite-*.whl /tmp/
RUN pip install --no-cache-dir "$(echo /tmp/oralsite-*.whl)[postgres,s3]" \
    && useradd --create-home oralsite \
    && install -d -o oralsite /data /files
USER oralsite
ENV ORALSITE_DATA=/data ORALSITE_FILES=/files HF_HOME=/data/weights
ENTRYPOINT ["oralsite"]

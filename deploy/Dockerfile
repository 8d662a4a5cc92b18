# Holds the static programs that `make image-programs` puts in bin/image, which is the build's context.
# Nothing runs during the build, so any machine can build for any architecture.
FROM scratch
ARG TARGETARCH
COPY $TARGETARCH/ /bin/
ENV PATH=/bin
USER 65532:65532
CMD ["foresail"]

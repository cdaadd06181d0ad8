# Written by `faultline export`, which has not built this image.
FROM gcr.io/oss-fuzz-base/{{image}}
{{install}}RUN git clone --depth 1 --recurse-submodules {{url}} $SRC/{{name}}
WORKDIR $SRC/{{name}}
COPY build.sh $SRC/
COPY fuzzers $SRC/fuzzers

# Written by `faultline export`, which has not built this image.
FROM gcr.io/oss-fuzz-base/{{image}}:v1
{{install}}COPY . $SRC/{{name}}
WORKDIR $SRC/{{name}}
COPY .clusterfuzzlite/build.sh $SRC/

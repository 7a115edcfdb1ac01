apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: uptake

# Set these three for your cluster.
images:
  - {name: uptake, newName: uptake, newTag: 0.1.0}
replicas:
  - {name: uptake-intake, count: 2}
  - {name: uptake-engine, count: 2}  # the number of shards
configMapGenerator:
  - name: uptake
    literals:
      - UPTAKE_BROKER=kafka:9092
      - UPTAKE_TOPICS=tweets
      - UPTAKE_NAME=adopter
      - UPTAKE_MEMORY_GB=2

resources: [intake.yaml, engine.yaml]
patches:
  - path: pod.yaml
    target: {kind: Deployment|StatefulSet}
labels:
  - pairs: {app.kubernetes.io/name: uptake}
    includeSelectors: true

# The N of --shard i/N must be the number of engines, or some hashtags are never scored.
replacements:
  - source: {kind: StatefulSet, fieldPath: spec.replicas}
    targets:
      - select: {kind: StatefulSet}
        fieldPaths: ["spec.template.spec.containers.[name=uptake].env.[name=UPTAKE_SHARD].value"]
        options: {delimiter: /, index: 1}

# QM1 as a replicated group on three nodes. Clients name qm1(1414). Push the image, name it below, and make the secrets:
#   openssl req -x509 -newkey rsa:3072 -nodes -days 3650 -subj /CN=QM1 -keyout tls.key -out tls.crt
#   kubectl create secret tls qm1-replication --key tls.key --cert tls.crt
#   kubectl create secret generic qm1-passwords --from-file mqAppPassword --from-file mqAdminPassword
apiVersion: v1
kind: Service
metadata:
  name: qm1
spec:
  # Only the active instance is ready, so this leads to it.
  selector:
    app: qm1
  ports:
    - {name: mq, port: 1414}
    - {name: console, port: 9443}
---
apiVersion: v1
kind: Service
metadata:
  name: qm1-instances
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app: qm1
  ports:
    - {name: replication, port: 9414}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: qm1
spec:
  replicas: 3
  serviceName: qm1-instances
  # A replica is never ready, so nothing may wait for that. To upgrade, delete the pods in turn, the active one last.
  podManagementPolicy: Parallel
  updateStrategy:
    type: OnDelete
  selector:
    matchLabels:
      app: qm1
  template:
    metadata:
      labels:
        app: qm1
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 1001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels:
                  app: qm1
      containers:
        - name: tenace
          image: registry.example.com/tenace:0.1.0
          env:
            - {name: MQ_QMGR_NAME, value: QM1}
            - {name: MQ_NATIVE_HA, value: "true"}
            - {name: MQ_NATIVE_HA_INSTANCE_0_NAME, value: qm1-0}
            - {name: MQ_NATIVE_HA_INSTANCE_0_REPLICATION_ADDRESS, value: qm1-0.qm1-instances(9414)}
            - {name: MQ_NATIVE_HA_INSTANCE_1_NAME, value: qm1-1}
            - {name: MQ_NATIVE_HA_INSTANCE_1_REPLICATION_ADDRESS, value: qm1-1.qm1-instances(9414)}
            - {name: MQ_NATIVE_HA_INSTANCE_2_NAME, value: qm1-2}
            - {name: MQ_NATIVE_HA_INSTANCE_2_REPLICATION_ADDRESS, value: qm1-2.qm1-instances(9414)}
          ports:
            - {name: mq, containerPort: 1414}
            - {name: console, containerPort: 9443}
            - {name: replication, containerPort: 9414}
          startupProbe:
            exec: {command: [chkmqstarted]}
            periodSeconds: 5
            timeoutSeconds: 15
            failureThreshold: 120
          readinessProbe:
            exec: {command: [chkmqready]}
            periodSeconds: 2
            timeoutSeconds: 15
            failureThreshold: 1
          livenessProbe:
            exec: {command: [chkmqhealthy]}
            timeoutSeconds: 15
          resources:
            requests: {cpu: 500m, memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /mnt/mqm}
            - {name: replication, mountPath: /etc/mqm/ha/pki/keys/ha, readOnly: true}
            - {name: passwords, mountPath: /run/secrets, readOnly: true}
      volumes:
        - name: replication
          secret: {secretName: qm1-replication}
        - name: passwords
          secret: {secretName: qm1-passwords}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}

import os

# Before anything imports Beam or a cloud client: they would otherwise ask a metadata server.
os.environ.update(NO_GCE_CHECK="true", AWS_EC2_METADATA_DISABLED="true")

resource "google_service_account" "worker" {
  account_id   = "${var.name}-worker"
  display_name = "Dataflow workers of ${var.name}"
  depends_on   = [google_project_service.api]
}

data "google_iam_role" "dataflow_worker" {
  name = "roles/dataflow.worker"
}

data "google_iam_testable_permissions" "custom" {
  full_resource_name = "//cloudresourcemanager.googleapis.com/projects/${var.project}"
  stages             = ["GA", "BETA", "ALPHA"]
}

# Google's own role would open every bucket of the project.
resource "google_project_iam_custom_role" "worker" {
  role_id = "${replace(var.name, "-", "_")}_worker"
  title   = "Dataflow Worker without storage"
  permissions = setintersection(
    [for name in data.google_iam_role.dataflow_worker.included_permissions : name if !startswith(name, "storage.")],
    data.google_iam_testable_permissions.custom.permissions[*].name,
  )
  depends_on = [google_project_service.api]
}

# The only grant on the whole project; the others are each on one resource.
resource "google_project_iam_member" "worker" {
  project = var.project
  role    = google_project_iam_custom_role.worker.name
  member  = google_service_account.worker.member
}

# Dataflow reads its bucket's settings.
resource "google_storage_bucket_iam_member" "temp_settings" {
  bucket = google_storage_bucket.temp.name
  role   = "roles/storage.legacyBucketReader"
  member = google_service_account.worker.member
}

resource "google_storage_bucket_iam_member" "writer" {
  for_each = { data = google_storage_bucket.data.name, temp = google_storage_bucket.temp.name }
  bucket   = each.value
  role     = "roles/storage.objectUser"
  member   = google_service_account.worker.member
}

resource "google_storage_bucket_iam_member" "reader" {
  for_each = var.input_buckets
  bucket   = each.key
  role     = "roles/storage.objectViewer"
  member   = google_service_account.worker.member
}

resource "google_artifact_registry_repository_iam_member" "puller" {
  repository = google_artifact_registry_repository.images.name
  location   = var.region
  role       = "roles/artifactregistry.reader"
  member     = google_service_account.worker.member
}

resource "google_service_account_iam_member" "launcher" {
  for_each           = var.launchers
  service_account_id = google_service_account.worker.name
  role               = "roles/iam.serviceAccountUser"
  member             = each.key
}

output "bucket" {
  value = google_storage_bucket.data.url
}

output "temp_location" {
  value = "${google_storage_bucket.temp.url}/temp"
}

output "image" {
  value = "${var.region}-docker.pkg.dev/${var.project}/${google_artifact_registry_repository.images.repository_id}/morph"
}

output "service_account_email" {
  value = google_service_account.worker.email
}

variable "project" {
  description = "The Google Cloud project that runs the jobs."
  type        = string
}

variable "region" {
  description = "Where the buckets, the image and the workers are."
  type        = string
  default     = "europe-north1"
}

variable "name" {
  description = "The stem of every resource's name."
  type        = string
  default     = "morph"
}

variable "input_buckets" {
  description = "Existing buckets that workers may read corpora, models and lexicons from."
  type        = set(string)
  default     = []
}

variable "launchers" {
  description = "Who may start jobs as the worker account, such as user:ada@example.org."
  type        = set(string)
  default     = []
}

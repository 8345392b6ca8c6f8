"""What a study may say. One definition serves the admin's forms, the study file and the database."""

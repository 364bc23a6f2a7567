"""One run of each study, as published and clean. Each measurement is named "<model>: <quantity>"."""

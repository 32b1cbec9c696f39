-- For psql, as a superuser. The role that it makes is a plain one, so row-level security binds it.
\set ON_ERROR_STOP on
\getenv password DATABASE_PASSWORD
CREATE ROLE memplatform LOGIN NOSUPERUSER NOBYPASSRLS PASSWORD :'password';
CREATE DATABASE memplatform OWNER memplatform ENCODING 'UTF8' TEMPLATE template0;
\connect memplatform
CREATE EXTENSION vector;
